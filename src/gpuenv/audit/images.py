"""Where an ELF or PE file keeps its GPU code, and which libraries it links to.

General readers build an object for each section, which takes longer than all the rest of an audit.
"""

from __future__ import annotations

from dataclasses import dataclass

from gpuenv.audit.window import UnreadableError, Window

ELF_MAGIC, PE_MAGIC = b"\x7fELF", b"MZ"
_ELF_SECTIONS = (b".nv_fatbin\0", b"__nv_relfatbin\0")
# PE cuts a section's name to eight bytes.
_PE_SECTIONS = (b".nv_fatb", b"__nv_rel")
# By word size: the file's header, a section's (name, type, offset, size, link) and a dynamic entry.
_ELF_LAYOUTS = {1: ("<32xI12xHH", "<II8xIII12x", "<iI"), 2: ("<40xQ12xHH", "<II16xQQI20x", "<qQ")}
_BIG_ENDIAN = 2
_EM_CUDA = 190
_SHT_DYNAMIC, _SHT_NOBITS = 6, 8
_DT_NEEDED, _DT_SONAME, _DT_RPATH, _DT_RUNPATH = 1, 14, 15, 29
_MOST_SECTIONS = 1 << 18
_MOST_LINKS = 1024


@dataclass(frozen=True)
class Links:
    soname: str | None = None
    needed: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()


Image = tuple[list[Window], Links]


def read_elf(file: Window) -> Image:
    word_size, byte_order = file.fields("BB", 4)
    if byte_order == _BIG_ENDIAN:
        return [], Links()  # no CUDA host is
    if word_size not in _ELF_LAYOUTS:
        raise UnreadableError("its ELF header is damaged")
    if file.fields("<H", 18) == (_EM_CUDA,):
        raise UnreadableError("it is a cubin, and only fatbins are read")
    (rows, names_at), dynamic = elf_sections(file, word_size), _ELF_LAYOUTS[word_size][2]

    def contents(index: int) -> Window:
        if index >= len(rows):
            raise UnreadableError("its section table is damaged")
        return file.part(*rows[index][2:4])

    strings = contents(names_at)
    names = strings.read(0, strings.size)
    if b"\0." not in names:
        raise UnreadableError("its sections have no names")
    code = [
        contents(index)
        for index, (name, kind, *_) in enumerate(rows)
        if names.startswith(_ELF_SECTIONS, name) and kind != _SHT_NOBITS
    ]
    at = next((index for index, row in enumerate(rows) if row[1] == _SHT_DYNAMIC), None)
    return code, Links() if at is None else _elf_links(contents(at), contents(rows[at][4]), dynamic)


def elf_sections(file: Window, word_size: int = 2) -> tuple[list[tuple[int, ...]], int]:
    """Each section's name, type, offset, size and link; and which section holds their names."""
    header, section, _ = _ELF_LAYOUTS[word_size]
    table, count, names_at = file.fields(header, 0)
    if not table:
        raise UnreadableError("it has no section table")
    # Numbers too large for the header are kept in the first section.
    *_, large_count, large_names_at = file.fields(section, table)
    rows = file.rows(section, table, min(count or large_count, _MOST_SECTIONS))
    return rows, large_names_at if names_at == 0xFFFF else names_at


def _elf_links(table: Window, strings: Window, layout: str) -> Links:
    entries = table.rows(layout, 0, min(table.size // (16 if "Q" in layout else 8), _MOST_LINKS))

    def names(*tags: int) -> tuple[str, ...]:
        return tuple(strings.name(offset) for tag, offset in entries if tag in tags)

    folders = tuple(":".join(names(_DT_RPATH, _DT_RUNPATH)[:2]).split(":"))
    return Links(next(iter(names(_DT_SONAME)), None), names(_DT_NEEDED), folders)


def read_pe(file: Window) -> Image:
    (start,) = file.fields("<I", 60)
    signature, count, optional_size, kind = file.fields("<4s2xH12xH2xH", start)
    if signature != b"PE\0\0":
        raise UnreadableError("its PE header is damaged")
    sections = file.rows("<8sIIII16x", start + 24 + optional_size, count)
    code = [
        file.part(offset, min(size or stored, stored))
        for name, size, _, stored, offset in sections
        if name in _PE_SECTIONS
    ]
    (imports,) = file.fields("<I", start + 24 + (120 if kind == 0x20B else 104))
    mapped = [(address, file.part(offset, stored)) for _, _, address, stored, offset in sections[:96]]
    return code, Links(needed=_pe_imports(mapped, imports) if imports else ())


def _pe_imports(mapped: list[tuple[int, Window]], table: int) -> tuple[str, ...]:
    def at(address: int) -> Window | None:
        for start, section in mapped:
            if start <= address < start + section.size:
                return section.part(address - start, start + section.size - address)
        return None

    names = []
    rows = at(table)
    for (address,) in rows.rows("<12xI4x", 0, min(rows.size // 20, _MOST_LINKS)) if rows else ():
        if not address or not (name := at(address)):
            break
        names.append(name.name(0))
    return tuple(names)
