"""Outlook msg files, built in memory."""

import struct

_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD
_SECTOR, _MINI_SECTOR, _MINI_LIMIT = 512, 64, 4096


def message(properties, *, recipients=(), attachments=()):
    """Properties by number. A dict as an attachment's data is a message from `folder`."""
    return _compound(folder(properties, 32, recipients=recipients, attachments=attachments))


def folder(properties, header_size=24, *, recipients=(), attachments=()):
    entries, listed = {}, bytes(header_size)
    for key, value in properties.items():
        if isinstance(value, int):
            listed += struct.pack("<HHIQ", 0x40 if value >> 32 else 3, key, 6, value)
        elif isinstance(value, str):
            entries[f"__substg1.0_{key:04X}001F"] = value.encode("utf-16-le")
        else:
            kind = {dict: "000D", bytes: "0102", bytearray: "001E"}[type(value)]
            entries[f"__substg1.0_{key:04X}{kind}"] = value
    for prefix, children in (("__recip", recipients), ("__attach", attachments)):
        for number, child in enumerate(children):
            entries[f"{prefix}_version1.0_#{number:08X}"] = folder(child, 8)
    return entries | {"__properties_version1.0": listed}


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.links = size, b"", []

    def add(self, content):
        start, count = len(self.links), -(-len(content) // self.size)
        if not count:
            return _END
        self.links += [*range(start + 1, start + count), _END]
        self.data += content.ljust(count * self.size, b"\0")
        return start

    @property
    def table(self):
        return struct.pack(f"<{len(self.links)}I", *self.links)


def _compound(tree):
    big, small = _Sectors(_SECTOR), _Sectors(_MINI_SECTOR)
    entries = [{"name": "Root Entry", "kind": 5}]

    def add(parent, children):
        previous, link = parent, "child"
        for name in sorted(children, key=lambda it: (len(it), it.upper())):
            previous[link], value = len(entries), children[name]
            entries.append(entry := {"name": name, "kind": 1})
            if isinstance(value, dict):
                add(entry, value)
            else:
                store = small if len(value) < _MINI_LIMIT else big
                entry |= {"kind": 2, "start": store.add(bytes(value)), "size": len(value)}
            previous, link = entry, "right"

    add(entries[0], tree)
    entries[0] |= {"start": big.add(small.data), "size": len(small.data)}
    mini_table, directory = big.add(small.table), big.add(b"".join(map(_entry, entries)))
    count = len(big.links) // 127 + 1
    places = [*range(len(big.links), len(big.links) + count), *[_FREE] * (109 - count)]
    big.links += [_FAT] * count
    mini_count = -(-len(small.table) // _SECTOR)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I109I",
        *(0x3E, 3, 0xFFFE, 9, 6, count, directory, 0, _MINI_LIMIT, mini_table, mini_count, _END, 0),
        *places,
    )
    return header + big.data + big.table.ljust(count * _SECTOR, b"\xff")


def _entry(entry):
    name = entry["name"].encode("utf-16-le")
    links = (_FREE, entry.get("right", _FREE), entry.get("child", _FREE))
    place = (entry.get("start", 0), entry.get("size", 0))
    return struct.pack("<64sHBB3I36xIQ", name, len(name) + 2, entry["kind"], 1, *links, *place)
