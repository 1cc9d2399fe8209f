"""Accuracy of search and of research with no model, through the real services.

Even-numbered questions were used for tuning; odd-numbered ones were held out.
"""

from pathlib import Path

from benchmarks.harness import arguments, fresh_install

PARTS = ("scifact", "hotpot", "xquad")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--home", type=Path, help="keep the indexed vaults here between runs")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--half", choices=("tuning", "held-out"), help="default: both")
    options = parser.parse_args()
    with fresh_install(options.home):
        from benchmarks.retrieval.measures import report

        halves = [options.half] if options.half else ["tuning", "held-out"]
        report(options.data, [options.only] if options.only else PARTS, halves)


if __name__ == "__main__":
    main()
