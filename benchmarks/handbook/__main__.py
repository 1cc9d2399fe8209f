"""Staff's questions on a real handbook, through `ingest` and the API, with no model.

The questions are model-written, and were fixed before any was tried. Even-numbered ones were used
for tuning; odd-numbered ones were held out.
"""

from benchmarks.harness import arguments, fresh_install


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    options = parser.parse_args()
    with fresh_install(RATE_LIMIT="off", LOG_REQUESTS="false"):
        from benchmarks.handbook import as_a_library, measures

        for report in (measures.report, as_a_library.report):
            report(options.data / "handbook", is_held_out=options.half == "held-out")


if __name__ == "__main__":
    main()
