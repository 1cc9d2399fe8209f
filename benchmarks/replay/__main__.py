"""Several users' questions and edits, against always searching and always calling the model.

Everything is real but the model, which is scripted: see model.py.
"""

from benchmarks.harness import arguments, fresh_install

PARTS = ("cost", "conversations", "mixes", "quick")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--questions", type=int, default=500, help="in each stream")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()
    with fresh_install(RATE_LIMIT="off", ALLOWED_HOSTS="testserver", LOG_REQUESTS="false"):
        from benchmarks.replay.report import Report

        report = Report(options.data, options.questions, options.seed)
        for part in [options.only] if options.only else PARTS:
            getattr(report, part)()


if __name__ == "__main__":
    main()
