"""Lays HTML out as lines: one for each paragraph, heading, list item and table row."""

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

_NOT_TEXT = frozenset(
    """-comment audio button canvas datalist head iframe img input link meta noscript object picture script
    select style svg template textarea title video""".split()  # noqa: SIM905
)
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr html legend li main menu nav ol p pre section summary table
    tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
_KEEP_LAYOUT = frozenset({"pre", "td", "th", "tr"})
# A row with more than this in a cell lays out the page; it is not a row of data.
_CELL_LINES = 4
_CELL_CHARACTERS = 300


@dataclass(slots=True)
class Line:
    text: str
    # How many of its characters are in links.
    linked: int


@dataclass(slots=True)
class Block:
    """A block element, such as a paragraph or a list. Its text is `lines[start:end]`."""

    node: LexborNode
    tag: str
    start: int
    end: int = 0


@dataclass(slots=True)
class PageLines:
    lines: list[Line]
    # The blocks that hold text, in document order, so a block comes before those inside it.
    blocks: list[Block]


def block_text(node: LexborNode) -> str:
    """All the text of a node: a line for each paragraph, heading, list item and row, tabs between cells."""
    return "\n".join(line.text for line in lay_out(node).lines)


def lay_out(root: LexborNode) -> PageLines:
    """The lines of text in a node, and the block elements that hold them."""
    writer = _LineWriter()
    if root.is_text_node:
        writer.add_text(root.text_content or "")
    elif root.tag not in _NOT_TEXT:
        writer.walk(root)
    writer.end_line()
    return PageLines(writer.lines, writer.blocks)


class _LineWriter:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.linked = 0
        self.link_depth = 0
        self.open_preformatted = 0
        self.open_rows: list[list[Block]] = []

    def walk(self, root: LexborNode) -> None:  # noqa: C901  One loop, since calls were most of its time.
        """Uses its own stack, since pages can nest deeper than Python can recurse."""
        # Each open element, with its place in `blocks` if it is a block.
        stack: list[tuple[LexborNode, int | None]] = []
        node: LexborNode | None = root
        pieces = self.pieces
        while True:
            while node is None:
                if self.link_depth == len(stack):
                    self.link_depth = 0
                element, place = stack.pop()
                if place is not None:
                    self.close_block(place)
                if not stack:
                    return
                node = element.next
            tag = node.tag
            if tag == "-text":
                text = node.text_content or ""
                # Most text nodes are the indentation between tags.
                if pieces or not text.isspace():
                    self.add_text(text)
                node = node.next
            elif tag in _BLOCKS:
                stack.append((node, self.open_block(node, tag)))
                node = node.first_child
            elif tag in _NOT_TEXT:
                node = node.next
            else:
                stack.append((node, None))
                if tag == "a" and not self.link_depth and "href" in node.attrs:
                    self.link_depth = len(stack)
                elif tag == "br":
                    self.end_line()
                node = node.first_child

    def open_block(self, node: LexborNode, tag: str) -> int:
        if self.pieces:
            self.end_line()
        self.blocks.append(Block(node, tag, len(self.lines)))
        if tag in _KEEP_LAYOUT:
            if tag == "tr":
                self.open_rows.append([])
            elif tag == "pre":
                self.open_preformatted += 1
            elif self.open_rows:
                self.open_rows[-1].append(self.blocks[-1])
        return len(self.blocks) - 1

    def close_block(self, place: int) -> None:
        if self.pieces:
            self.end_line()
        block = self.blocks[place]
        if block.tag == "tr":
            self.join_cells(self.open_rows.pop(), place)
        elif block.tag == "pre":
            self.open_preformatted -= 1
        block.end = len(self.lines)
        if block.end == block.start:
            del self.blocks[place:]

    def add_text(self, text: str) -> None:
        if self.open_preformatted:
            *whole_lines, text = text.split("\n")
            for line in whole_lines:
                self.pieces.append(line)
                self.end_line()
        self.pieces.append(text)
        if self.link_depth:
            self.linked += len(" ".join(text.split()))

    def end_line(self) -> None:
        if text := " ".join("".join(self.pieces).split()):
            self.lines.append(Line(text, self.linked))
        self.pieces.clear()
        self.linked = 0

    def join_cells(self, cells: list[Block], place: int) -> None:
        """Makes a table row one line with tabs between its cells, if it is a row of data."""
        start = self.blocks[place].start
        if len(cells) < 2 or start == len(self.lines) or any(c.end - c.start > _CELL_LINES for c in cells):
            return
        texts = [" ".join(line.text for line in self.lines[cell.start : cell.end]) for cell in cells]
        if max(map(len, texts)) <= _CELL_CHARACTERS:
            linked = sum(line.linked for line in self.lines[start:])
            self.lines[start:] = [Line("\t".join(texts).strip(), linked)]
            del self.blocks[place + 1 :]
