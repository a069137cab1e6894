"""Adding keywords to an XMP packet, and leaving the rest of it as it is."""

import re
from collections.abc import Iterable, Sequence
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from caviar_app.errors import CaviarError

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "caviar": "urn:caviar:xmp:1#",
}
_FLAT, _PATHS, _DIGIKAM = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
_OURS = "caviar:added"  # What we put in the other lists, so that a later export can take back that and nothing else.
_EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}">
  <rdf:Description rdf:about="">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>""".encode()
_LOOK_ALIKES = {"|": "\N{BROKEN BAR}", "/": "\N{DIVISION SLASH}"}
_BREAKS = {"\t": "\ufffe9;", "\n": "\ufffe10;", "\r": "\ufffe13;"}  # No XML has U+FFFE, so it can stand for "&#".


class Packet:
    def __init__(self, content: bytes = _EMPTY) -> None:
        try:
            self._document = minidom.parseString(content.strip(b" \t\r\n") or _EMPTY)
        except (ExpatError, ValueError, LookupError) as error:
            raise CaviarError(f"it is not well-formed XML ({error})") from error
        roots = self._find("rdf:RDF", [self._document], deep=True)
        if self._document.doctype or not roots:
            raise CaviarError("it is not XMP")
        self._rdf_prefix, self._descriptions = roots[0].prefix, self._find("rdf:Description", roots)
        if not self._descriptions:
            self._descriptions = [self._append(roots[0], "rdf:Description")]

    def adopt_keywords(self, other: "Packet") -> None:
        for name in (_FLAT, _PATHS, _DIGIKAM):
            self._add(name, other.items(name))

    def set_keywords(self, owner: str, paths: Sequence[Sequence[str]], others: Iterable[str]) -> None:
        """Each path runs from the widest class to the narrowest. They replace the `owner`'s earlier ones."""
        earlier = {entry for entry in self.items(_OURS) if entry.startswith(f"{owner} ")}
        for name in (_FLAT, _PATHS, _DIGIKAM):
            self._remove(name, {value for value in self.items(name) if f"{owner} {name} {value}" in earlier})
        self._remove(_OURS, earlier)
        # Readers take the first list that they find. A new one must not hide the keywords in the others.
        if not self.items(_PATHS):
            self._add(_PATHS, self.items(_FLAT))
        wanted = {_FLAT: [*(name for path in paths for name in path), *others], _PATHS: _joined(paths, "|")}
        wanted |= {_DIGIKAM: _joined(paths, "/")} if self.items(_DIGIKAM) else {}
        for name, values in wanted.items():
            self._add(_OURS, [f"{owner} {name} {value}" for value in self._add(name, values)])

    def set_place(self, latitude: float, longitude: float) -> None:
        """Unless it has one, which a person may have corrected."""
        has_attribute = any(each.hasAttributeNS(_NAMESPACES["exif"], "GPSLatitude") for each in self._descriptions)
        if has_attribute or self._find("exif:GPSLatitude", self._descriptions):
            return
        for name, degrees, sides in (("Latitude", latitude, "NS"), ("Longitude", longitude, "EW")):
            whole, minutes = divmod(round(abs(degrees) * 60, 6), 60)
            self._append(self._descriptions[0], f"exif:GPS{name}", f"{whole:.0f},{minutes:.6f}{sides[degrees < 0]}")

    def items(self, name: str) -> list[str]:
        return [_text(item) for item in self._items(name)]

    def to_bytes(self) -> bytes:
        # minidom writes line breaks in attributes bare, and they would be read back as spaces.
        for element in self._document.getElementsByTagName("*"):
            for name, value in element.attributes.items():
                element.setAttribute(name, value.translate(str.maketrans(_BREAKS)))
        text = "\n".join(node.toxml() for node in self._document.childNodes)
        return (text.replace("\ufffe", "&#").replace("\r", "&#13;") + "\n").encode()

    def _items(self, name: str) -> list[minidom.Element]:
        return self._find("rdf:li", self._find(name, self._descriptions), deep=True)

    def _add(self, name: str, values: Iterable[str]) -> list[str]:
        """Returns those that were new."""
        present = set(self.items(name))
        new = [
            value
            for value in dict.fromkeys(re.sub("[\ufffe\uffff]", "", each) for each in values)
            if value not in present
        ]
        if new:
            [holder, *_] = self._find(name, self._descriptions) or [self._append(self._descriptions[0], name)]
            lists = self._find("rdf:Bag", [holder]) + self._find("rdf:Seq", [holder])
            if not lists and _text(holder).strip():
                raise CaviarError(f"its {name} is not a list")
            array = lists[0] if lists else self._append(holder, "rdf:Seq" if name == _DIGIKAM else "rdf:Bag")
            for value in new:
                self._append(array, "rdf:li", value)
        return new

    def _remove(self, name: str, values: set[str]) -> None:
        for item in self._items(name):
            if _text(item) in values and isinstance(array := item.parentNode, minidom.Element):
                if isinstance(indent := item.previousSibling, minidom.Text) and indent.data.isspace():
                    array.removeChild(indent)
                array.removeChild(item)

    def _append(self, parent: minidom.Element, name: str, text: str = "") -> minidom.Element:
        """The prefix is declared on the spot, unless it is RDF's own: the packet may bind it otherwise."""
        prefix, space = name.partition(":")[0], self._document.createTextNode
        element, depth = self._document.createElementNS(_NAMESPACES[prefix], name), _depth(parent)
        if prefix != "rdf" or self._rdf_prefix != "rdf":
            element.setAttribute(f"xmlns:{prefix}", _NAMESPACES[prefix])
        if text:
            element.appendChild(space(text))
        if not isinstance(parent.lastChild, minidom.Text):
            parent.appendChild(space("\n" + " " * depth))
        for node in (space("\n" + " " * (depth + 1)), element):
            parent.insertBefore(node, parent.lastChild)
        return element

    @staticmethod
    def _find(
        name: str, parents: Sequence[minidom.Element | minidom.Document], deep: bool = False
    ) -> list[minidom.Element]:
        prefix, local = name.split(":")
        found = (
            (parent, each) for parent in parents for each in parent.getElementsByTagNameNS(_NAMESPACES[prefix], local)
        )
        return [each for parent, each in found if deep or each.parentNode is parent]


def _joined(paths: Sequence[Sequence[str]], separator: str) -> list[str]:
    """There is no way to escape a separator, so one inside a name becomes a character that looks like it."""
    return [separator.join(name.replace(separator, _LOOK_ALIKES[separator]) for name in path) for path in paths]


def _text(element: minidom.Element) -> str:
    return "".join(node.data for node in element.childNodes if isinstance(node, minidom.Text))


def _depth(node: minidom.Node) -> int:
    return 1 + _depth(node.parentNode) if isinstance(node.parentNode, minidom.Element) else 0
