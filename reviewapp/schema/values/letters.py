import unicodedata

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "￥￡￦", "¥£₩"
)


def plain_letters(text: str) -> str:
    """Without case or accents, in any alphabet."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in apart if not unicodedata.combining(letter))


def narrow(text: str) -> str:
    """With the full-width digits and signs of East Asian text as ordinary ones. Same length."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)
