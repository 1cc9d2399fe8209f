from config import env

# Larger than other bodies, since images come inside it.
GATEWAY_BODY_MB = env.integer("GATEWAY_BODY_MB", 20, low=1)


def _model_aliases() -> dict[str, str]:
    own = ("quick", "thoughtful", "contemplate", "council", "utility")
    pairs = (item.rpartition("=") for item in env.items("MODEL_ALIASES"))
    aliases = {name.strip(): target.strip() for name, _, target in pairs}
    if not all(name and name not in own and target in own for name, target in aliases.items()):
        expected = f"pairs such as gpt-4o=thoughtful, from another name to one of {', '.join(own)}"
        env.reject("MODEL_ALIASES", expected)
    return aliases


MODEL_ALIASES = _model_aliases()
