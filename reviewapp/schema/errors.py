"""Ways in which printed or typed text fails to be a value. Each message is for the user."""


class InvalidValue(ValueError):
    pass


class AmbiguousValue(InvalidValue):
    """The text is a value, but could be more than one."""
