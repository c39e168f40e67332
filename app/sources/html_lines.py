"""Lays HTML out as lines: one for each paragraph, heading, list item and table row."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

_UNSEEN = frozenset(
    [
        "-comment",
        "audio",
        "button",
        "canvas",
        "datalist",
        "head",
        "iframe",
        "img",
        "input",
        "link",
        "meta",
        "noscript",
        "object",
        "picture",
        "script",
        "select",
        "style",
        "svg",
        "template",
        "textarea",
        "title",
        "video",
    ]
)
_BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
        "html",
        "legend",
        "li",
        "main",
        "menu",
        "nav",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "tbody",
        "td",
        "tfoot",
        "th",
        "thead",
        "tr",
        "ul",
    ]
)
_CELLS = frozenset({"td", "th"})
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
    """An element and the lines that it holds."""

    node: LexborNode
    tag: str
    start: int
    end: int = 0


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    # The blocks that hold text, in document order, so a block comes before those inside it.
    blocks: list[Block] = field(default_factory=list)


def block_text(node: LexborNode) -> str:
    """All the text of a node: a line for each paragraph, heading, list item and row, tabs between cells."""
    return "\n".join(line.text for line in lay_out(node).lines)


def lay_out(root: LexborNode) -> Layout:
    """The lines of a node, and which of its elements hold which."""
    return _Writer().write(root)


class _Writer:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.linked = 0
        self.open_links = 0
        self.open_preformatted = 0
        # For each open element: the node, its tag and, if it is a block, its place in `blocks`.
        self.open: list[tuple[LexborNode, str, int]] = []
        self.open_rows: list[list[Block]] = []

    def write(self, root: LexborNode) -> Layout:
        """Walks with a stack of its own, as pages nest deeper than Python recurses."""
        if root.is_text_node:
            self.add_text(root.text_content or "")
        node = None if root.tag in _UNSEEN else self.enter(root, root.tag or "")
        while self.open:
            if node is None:
                node = self.leave().next
                continue
            tag = node.tag or ""
            if tag == "-text":
                self.add_text(node.text_content or "")
            elif tag == "br":
                self.end_line()
            elif tag not in _UNSEEN:
                node = self.enter(node, tag)
                continue
            node = node.next
        self.end_line()
        return Layout(self.lines, self.blocks)

    def enter(self, node: LexborNode, tag: str) -> LexborNode | None:
        """Opens an element and gives its first child."""
        self.open.append((node, tag, len(self.blocks)))
        if tag in _BLOCKS:
            self.open_block(node, tag)
        elif tag == "a" and "href" in node.attrs:
            self.open_links = self.open_links or len(self.open)
        return node.first_child

    def open_block(self, node: LexborNode, tag: str) -> None:
        if self.pieces:
            self.end_line()
        self.blocks.append(Block(node, tag, len(self.lines)))
        if tag == "tr":
            self.open_rows.append([])
        elif tag in _CELLS and self.open_rows:
            self.open_rows[-1].append(self.blocks[-1])
        elif tag == "pre":
            self.open_preformatted += 1

    def leave(self) -> LexborNode:
        if self.open_links == len(self.open):
            self.open_links = 0
        node, tag, place = self.open.pop()
        if tag in _BLOCKS:
            if self.pieces:
                self.end_line()
            if tag == "tr":
                self.join_cells(self.open_rows.pop(), place)
            elif tag == "pre":
                self.open_preformatted -= 1
            block = self.blocks[place]
            block.end = len(self.lines)
            if block.end == block.start:
                del self.blocks[place:]
        return node

    def add_text(self, text: str) -> None:
        # Most text nodes are the indentation between tags.
        if not self.pieces and text.isspace():
            return
        if self.open_preformatted:
            *whole_lines, text = text.split("\n")
            for line in whole_lines:
                self.pieces.append(line)
                self.end_line()
        self.pieces.append(text)
        if self.open_links:
            self.linked += len(" ".join(text.split()))

    def end_line(self) -> None:
        if text := " ".join("".join(self.pieces).split()):
            self.lines.append(Line(text, self.linked))
        self.pieces.clear()
        self.linked = 0

    def join_cells(self, cells: list[Block], place: int) -> None:
        start = self.blocks[place].start
        if len(cells) < 2 or start == len(self.lines) or any(c.end - c.start > _CELL_LINES for c in cells):
            return
        texts = [" ".join(line.text for line in self.lines[cell.start : cell.end]) for cell in cells]
        if max(map(len, texts)) <= _CELL_CHARACTERS:
            linked = sum(line.linked for line in self.lines[start:])
            self.lines[start:] = [Line("\t".join(texts).strip(), linked)]
            del self.blocks[place + 1 :]
