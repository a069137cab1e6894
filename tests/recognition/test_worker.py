import threading

from caviar_app.recognition.worker import Worker


def test_the_newest_request_wins_and_a_write_is_never_dropped():
    worker, gate, done = Worker("caviar-test"), threading.Event(), []
    worker.submit(gate.wait)
    stale = worker.submit(lambda: done.append("stale"), key="mine")
    worker.submit(lambda: done.append("write"))
    worker.submit(lambda: done.append("theirs"), key="theirs")
    failing = worker.submit(lambda: 1 / 0)
    newest = worker.submit(lambda: done.append("newest"), key="mine")
    gate.set()
    newest.result(10)
    worker.submit(lambda: done.append("last write"))
    worker.close()
    assert done == ["write", "theirs", "newest", "last write"]
    assert stale.cancelled()
    assert isinstance(failing.exception(), ZeroDivisionError)
