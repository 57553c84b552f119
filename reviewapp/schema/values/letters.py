import unicodedata


def plain_letters(text: str) -> str:
    """Without case or accents, in any alphabet."""
    apart = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in apart if not unicodedata.combining(letter))
