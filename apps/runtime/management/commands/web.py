import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from apps.runtime.monitoring import metrics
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
        name = f"{socket.gethostname()}-{port}"  # Containers may share a home.
        metrics.share_between_processes(Home(settings.HOME).folder("metrics") / name)
        WebServer(address, processes=settings.WEB_PROCESSES, threads=settings.WEB_THREADS).run()
