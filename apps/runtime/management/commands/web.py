from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from apps.runtime.monitoring import metrics
from apps.runtime.webserver import scratch
from apps.runtime.webserver.addresses import Address, add_address_arguments
from apps.runtime.webserver.server import WebServer
from config.home import Home


class Command(BaseCommand):
    help = "Run the web server alone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        address = Address(host, port)
        address.require_free()
        scratch.choose_temporary_folder()
        if folder := scratch.fresh_folder(Home(settings.HOME), port):
            metrics.share_between_processes(folder)
        WebServer(
            address, processes=settings.WEB_PROCESSES, threads=settings.WEB_THREADS, scratch=folder
        ).run()
