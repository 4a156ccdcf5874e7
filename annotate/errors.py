ARCHIVED = "This project is archived, so nothing in it can change."


class DomainError(Exception):
    """A request that the study's rules refuse. The message is written for the person who made it."""
