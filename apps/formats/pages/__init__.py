"""Questions and answers from a Markdown or HTML page whose headings are the questions."""
