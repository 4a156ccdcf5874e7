class ReadError(Exception):
    """A file cannot be read. The message gives the cause; the caller names the file."""


class UnknownFormat(ReadError):
    """No reader recognises the file, so it may not be meant as a trace at all."""
