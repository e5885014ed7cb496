"""The number of calls in flight, on a simulated clock."""

import heapq
import random
import threading

import pytest
from samplers import endpoint, sampler_on

from askagain.errors import UserError
from askagain.progress import Progress
from askagain.serving.in_flight import Pace


def simulate(slots, calls, spread=0.0, refuses=False, timeout=600):
    """The share of the server's capacity that was used, the last limit, and the longest wait.

    A call takes a second on average. One beyond the slots waits its turn, or is refused.
    """
    rng, pace = random.Random(0), Pace(4, timeout)
    ends, free_at = [], [0.0] * slots
    now = work = longest = 0.0
    while calls or ends:
        while calls and len(ends) < pace.limit:
            pace.start(now)
            if refuses and free_at[0] > now:
                heapq.heappush(ends, (now + 0.02, now, False))
                continue
            seconds = rng.lognormvariate(-(spread**2) / 2, spread)
            end = max(heapq.heappop(free_at), now) + seconds
            heapq.heappush(free_at, end)
            heapq.heappush(ends, (end, now, True))
            calls, work = calls - 1, work + seconds
        now, started, answered = heapq.heappop(ends)
        pace.end(now, started, answered=answered, busy=not answered)
        longest = max(longest, now - started)
    return work / slots / now, pace.limit, longest


@pytest.mark.parametrize("slots", [1, 4, 10, 64, 200])
@pytest.mark.parametrize("spread", [0, 0.7])
@pytest.mark.parametrize("refuses", [False, True])
def test_most_of_a_servers_capacity_is_found(slots, spread, refuses):
    used, limit, _ = simulate(slots, 100 * slots, spread, refuses)
    assert used > 0.8
    assert limit <= max(4 * slots, 16)


def test_a_short_job_gets_there_too():
    assert simulate(64, 1000)[0] > 0.8


def test_one_slot_is_never_idle_nor_its_queue_near_the_timeout():
    used, _, longest = simulate(1, 2000, spread=0.7, timeout=40)
    assert used == pytest.approx(1) and longest < 30


def test_calls_that_come_one_by_one_leave_the_limit_alone():
    pace = Pace(4, 600)
    for now in range(100):
        pace.start(now)
        pace.end(now + 0.5, now, answered=True)
    assert pace.limit == 4


def test_the_queue_is_not_tried_on_a_server_that_has_proved_stuck(server, tmp_path):
    server.fault = lambda handler, _: not handler.send({"error": "overloaded"}, 503)
    with (
        pytest.raises(UserError, match="overloaded"),
        sampler_on(server, tmp_path, retries=0) as sampler,
    ):
        sampler.sample([{"role": "user", "content": "IATA code LHR?"}], range(200))
    assert server.n_chats < 200


def test_a_server_that_refuses_a_second_call_at_once_fails_no_job(server, tmp_path):
    slot, refused = threading.Lock(), threading.Event()

    def one_slot(handler, body):
        if not slot.acquire(blocking=False):
            refused.set()
            return not handler.send({"error": "busy"}, 429)
        refused.wait(60)
        answer = server.answer(body)
        slot.release()
        return not handler.send(answer)

    server.fault, prompt = one_slot, [{"role": "user", "content": "IATA code LHR?"}]
    with sampler_on(server, tmp_path, endpoint(server), retries=12) as sampler:
        replies = sampler.map(lambda n: sampler.sample(prompt, [n]), range(12), Progress(12))
        assert len(replies) == 12 and server.n_chats > 12
