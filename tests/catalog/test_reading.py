import json

from citebus.catalog import keys, reading


async def test_loading_passages_takes_no_more_steps_among_many_documents(system):
    def steps(wanted):
        taken = []
        with system.catalog() as db:
            scope = keys.holder(db, system.key.encode()).scope
            db.connection.driver_connection.set_progress_handler(lambda: taken.append(1), 1)
            assert reading.passages(db, scope, wanted).keys() == set(wanted)
        return len(taken)

    await system.add("lease.txt", "Rent is due.")
    wanted = [reading.key_of((await system.client.search("rent")).hits[0].ref)]
    alone = steps(wanted)
    await system.add("notes.jsonl", "\n".join(json.dumps({"text": f"Note {n}."}) for n in range(60)), bulk=True)
    assert steps(wanted) < 1.2 * alone
