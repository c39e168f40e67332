"""The stretch of a sentence to show around a match."""

# Characters shown on each side, when the sentence is longer than that.
_AROUND = 110


def stretch(sentence: str, start: int, end: int) -> str:
    """The label's own words, cut at a pause or between words, with runs of space closed up."""
    first, last = 0, len(sentence)
    if start > _AROUND:
        places = (sentence.find(pause, start - _AROUND, start) for pause in ("; ", ": ", ", ", " "))
        first = next((place + 1 for place in places if place >= 0), start)
    if last - end > _AROUND:
        places = (sentence.rfind(pause, end, end + _AROUND) for pause in ("; ", ", ", " "))
        last = next((place for place in places if place >= 0), end)
    return " ".join(sentence[first:last].lstrip("•* ").split())
