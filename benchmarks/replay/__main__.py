"""Several users' questions and edits, against always searching and always calling the model.

Everything is real but the model, which is scripted: see model.py.
"""

from benchmarks.harness import arguments, fresh_install

PARTS = ("cost", "conversations", "mixes", "quick")
# A verdict is a few tokens, so its usual time, the first, is about that of an answer's first token.
VERDICT_SECONDS = (0.6, 1.5, 3.0, 0)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--questions", type=int, default=500, help="in each stream")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--mix", help='of the other mixes, only this one, as in "help desk"')
    parser.add_argument(
        "--verdict-seconds",
        type=float,
        nargs="+",
        default=VERDICT_SECONDS,
        help="the judges that Quick is timed with; 0 is no judge",
    )
    options = parser.parse_args()
    with fresh_install(RATE_LIMIT="off", ALLOWED_HOSTS="testserver", LOG_REQUESTS="false"):
        from benchmarks.replay.report import Report

        report = Report(options.data, options.questions, options.seed)
        choices = {"mixes": [options.mix], "quick": [options.verdict_seconds]}
        for part in [options.only] if options.only else PARTS:
            getattr(report, part)(*choices.get(part, []))


if __name__ == "__main__":
    main()
