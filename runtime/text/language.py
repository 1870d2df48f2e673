from ..errors import BadInput


def normalise_language(tag: str, others: set[str]) -> str:
    code = tag.lower().replace("_", "-").partition("-")[0] or "auto"
    if code not in {"auto", "zh", "en", "ja", "yue", "ko", *others}:
        raise BadInput(f"Unknown language {tag!r}.", field="language")
    return code
