"""Most are sent inside the document's transaction, after the vault version was bumped.

Receivers therefore make no model call; they queue a task for anything slow.
"""

from django.dispatch import Signal

# Arguments: document. What its text said is out of date: a replacement was accepted, or it was
# read again with another result.
document_changed = Signal()

# Arguments: document, chunks (saved, in order, with embeddings), is_new. Any old chunks are gone.
# For a long text also edition and prepared, and then `chunks` is read from the database on demand.
# Whatever needs all of them belongs in a receiver of the next two, so that publishing stays short.
document_indexed = Signal()

# Arguments: document (as it will be named), edition, chunks. These further chunks of a long text
# were saved, out of sight. The vault is not locked yet, so receivers may only insert rows, which
# must cascade from the edition.
slice_indexed = Signal()

# Arguments: document (as it will be named), chunks. A long text is about to be published. It is
# sent outside any transaction, perhaps more than once, and `prepared` has each receiver's reply.
edition_completed = Signal()

# Arguments: document. Its replacement failed, so the old chunks are searchable again.
document_restored = Signal()

# Arguments: document, chunks (the same rows and text, with another embedder's vectors).
document_reembedded = Signal()

# Arguments: document. Sent before its rows are deleted. A document that turns out not to be text
# loses all that was made from it in the same way, but keeps its own row, as failed.
document_deleting = Signal()

# Arguments: library. Sent in place of `document_deleting` for each of its documents.
library_deleting = Signal()

# Arguments: document_ids. Library documents that are gone, to be erased from what readers were
# told. Unlike the rest it is sent by a worker, outside any transaction, and more than once.
library_documents_gone = Signal()
