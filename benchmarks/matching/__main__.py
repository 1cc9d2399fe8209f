"""Measures the cache's real lookup, with default settings and no judge, beside plain cosine
thresholds and GPTCache on the same embedder. Pairs and queries are held out from calibration."""

from pathlib import Path

from benchmarks import harness

CHART = Path(__file__).parents[2] / "docs" / "images" / "matching.svg"


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--limit", type=int, help="the most rows to take from each set")
    parser.add_argument("--chart", type=Path, default=CHART, help="where to draw the trade-off")
    parser.add_argument("--speed", action="store_true", help="only time a hit of each kind")
    arguments = parser.parse_args()
    with harness.fresh_install(RATE_LIMIT="off", ALLOWED_HOSTS="testserver", LOG_REQUESTS="false"):
        # This imports the product's models, which need Django to be set up.
        from benchmarks.matching import report, speed, systems

        if arguments.speed:
            systems.Product().load_faq(None)
            speed.report(arguments.data, arguments.limit)
        else:
            report.report(arguments.data, arguments.limit, arguments.chart)


if __name__ == "__main__":
    main()
