"""FAQs as they are imported, put to `cache/lookup` with no model and default settings.

Each starts cautious, and learns from its own queries how many have no entry.
"""

from benchmarks import harness

PARTS = ("one-wording", "hint3", "wordings")


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    options = parser.parse_args()
    with harness.fresh_install(RATE_LIMIT="off", ALLOWED_HOSTS="testserver", LOG_REQUESTS="false"):
        from benchmarks.faq.report import Report

        report = Report(options.data, is_held_out=options.half == "held-out")
        for part in [options.only] if options.only else PARTS:
            getattr(report, part.replace("-", "_"))()


if __name__ == "__main__":
    main()
