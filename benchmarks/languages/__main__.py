"""Offers and quoted answers in German and Chinese, with the multilingual embedder and no model.

Half of XQuAD's articles are in the vault, and questions on the others must get no offer.
Even-numbered questions were used for tuning; odd-numbered ones were held out.
"""

from benchmarks.harness import arguments, fresh_install

EMBEDDER = "local:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--embedder", default=EMBEDDER)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="held-out")
    options = parser.parse_args()
    with fresh_install(EMBEDDER=options.embedder):
        from benchmarks.languages.measures import report

        report(options.data, is_held_out=options.half == "held-out")


if __name__ == "__main__":
    main()
