import redis

from config.celery import app


def test_a_task_that_ends_while_redis_is_silent_frees_its_workers_slot(db, monkeypatch):
    def time_out(*args, **kwargs):
        raise redis.TimeoutError

    with app.connection_for_read() as broker, broker.SimpleQueue("default") as queue:
        queue.consumer.qos(prefetch_count=1)
        queue.put("A task")
        message = queue.get(timeout=30)
        assert not queue.channel.qos.can_consume()
        with monkeypatch.context() as outage:
            outage.setattr(redis.connection.AbstractConnection, "send_packed_command", time_out)
            message.ack()
        assert queue.channel.qos.can_consume()
