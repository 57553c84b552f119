from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from kombu import Connection


def test_each_embedded_message_reaches_one_worker_of_its_queue(tmp_path):
    def connect():
        options = {"path": tmp_path / "broker"}
        return Connection(transport="reviewapp.project.broker:Transport", transport_options=options)

    def take_all(name):
        taken = []
        with connect() as broker, broker.SimpleQueue(name) as queue, suppress(queue.Empty):
            while message := queue.get_nowait():
                taken.append(message.payload)
                message.ack()
        return taken

    with connect() as broker:
        for number in range(200):
            broker.SimpleQueue("odd" if number % 2 else "even").put(number)
    with ThreadPoolExecutor(4) as workers:
        shares = list(workers.map(take_all, ["even"] * 4))
    assert sorted(number for share in shares for number in share) == list(range(0, 200, 2))
    assert take_all("odd") == list(range(1, 200, 2))
