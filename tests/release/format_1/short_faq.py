"""Seeds the first few built-in entries. The vectors of the whole FAQ would take a megabyte."""

from dataclasses import replace

from django.utils import timezone

from apps.answercache.faq.builtin import builtin_faq
from apps.answercache.faq.importing import import_file
from apps.answercache.faq.writing import Stamp

faq = builtin_faq()
stamp = Stamp(None, "Import of the built-in FAQ", timezone.now())
import_file(file=replace(faq, rows=faq.rows[:6]), replaces=False, stamp=stamp)
