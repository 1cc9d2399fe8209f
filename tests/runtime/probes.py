import psycopg
from prometheus_client.parser import text_string_to_metric_families


def query(home, statement):
    host = str(home.postgres_socket_folder())
    with psycopg.connect(host=host, port=5432, user="depthaware", dbname="postgres") as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def total(text, name, **labels):
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )
