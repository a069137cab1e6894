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


def test_guests_take_turns_and_the_owner_waits_for_only_one_of_them():
    worker, started, gate, done = Worker("caviar-test"), threading.Event(), threading.Event(), []

    def submit(name, **options):
        return worker.submit(lambda: done.append(name), **options)

    worker.submit(lambda: (started.set(), gate.wait()), guest="first")
    started.wait()
    for name in ("a1", "a2", "a3"):
        submit(name, guest="a")
    submit("b stale", key="drag", guest="b")
    withdrawn = submit("c withdrawn", guest="c")
    submit("d", key="drag", guest="d")
    submit("b newest", key="drag", guest="b")
    submit("c", guest="c")
    withdrawn.cancel()
    submit("own 1")
    worker.submit(lambda: submit("own later"))
    last = submit("a4", guest="a")
    gate.set()
    last.result(10)
    worker.close()
    assert done == ["own 1", "a1", "own later", "b newest", "c", "d", "a2", "a3", "a4"]
