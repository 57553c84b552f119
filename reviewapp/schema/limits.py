"""The largest inputs that the product takes."""

MAX_FILE_BYTES = 50 * 1024 * 1024
MAX_PAGES = 200
MAX_PIXELS = 150_000_000
MAX_XML_NODES = 1_000_000  # tags and attributes, each of which takes memory
# In the message for a sound file of an unsupported kind, which no retry can mend.
KIND_NOT_READ = "a kind of file that is not read"


class UnreadableFile(Exception):
    """A file cannot be used. The message is one sentence that names the cause."""
