from django.dispatch import Signal

# Arguments: mode, tier, seconds, input_tokens, output_tokens, searched_vault.
question_answered = Signal()

# Arguments: user_id. Receivers return {section name: JSON-ready data} for the user's export.
export_requested = Signal()

# Arguments: progress(label, done, total). Receivers re-embed what another embedder made.
reembed_requested = Signal()
