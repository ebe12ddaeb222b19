"""Telling whether a picture file is cut off. A decoder fills in the rest of some kinds without an error."""

_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"


def is_truncated(content: bytes) -> bool:
    """Return whether the bytes of a JPEG, GIF or BMP end before its picture does."""
    if content.startswith(_JPEG_START):
        return content.find(_JPEG_END, _start_of_jpeg_scan(content)) < 0
    if content.startswith(b"GIF8"):
        return not content.rstrip(b"\0\r\n").endswith(b";")
    if content.startswith(b"BM"):
        return int.from_bytes(content[2:6], "little") > len(content)
    return False


def _start_of_jpeg_scan(content: bytes) -> int:
    """Return where the picture's data begins. A camera puts a thumbnail, with its own end, before that."""
    position = len(_JPEG_START)
    while content.startswith(b"\xff", position) and not content.startswith(_JPEG_SCAN, position):
        if content.startswith(b"\xff\xff", position):  # padding
            position += 1
        else:
            position += 2 + int.from_bytes(content[position + 2 : position + 4], "big")
    return position
