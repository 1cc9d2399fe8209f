"""Later turns of public conversations, through the whole pipeline, with no fast model."""

from benchmarks.harness import arguments, fresh_install


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--limit", type=int, default=600, help="the most turns of each set")
    options = parser.parse_args()
    with fresh_install(RATE_LIMIT="off"):
        from benchmarks.conversations.report import report

        report(options.data, options.limit)


if __name__ == "__main__":
    main()
