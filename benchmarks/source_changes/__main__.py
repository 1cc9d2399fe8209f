"""How often an edit of a cited passage is wrongly let through, and how often wrongly withheld.

It runs the check that needs no chat model. The rules were tuned on half of the entries; the
default is to report on the rest.
"""

from benchmarks import harness
from benchmarks.source_changes.edits import read_edits


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--split", choices=["tuning", "held_out"], default="held_out")
    parser.add_argument("--errors", action="store_true", help="list each one")
    options = parser.parse_args()
    with harness.fresh_install():
        from apps.encyclopedia.integrity.changes import compare

        edits = read_edits(options.split)
        found = [(edit, compare(**edit.texts)) for edit in edits]
    wrong = [(edit, it) for edit, it in found if it.holds == edit.is_contradicting]
    rows = [
        (
            name,
            sum(edit.is_contradicting == kind for edit in edits),
            sum(edit.is_contradicting == kind for edit, _ in wrong),
        )
        for name, kind in (("Contradicting: still served", True), ("Harmless: withheld", False))
    ]
    harness.print_table(["Error", "Edits", "Wrong"], rows)
    for edit, result in wrong if options.errors else ():
        print(f"{edit.change}: {result.finding}, {result.reason}")


if __name__ == "__main__":
    main()
