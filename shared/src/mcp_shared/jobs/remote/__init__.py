"""Jobs on other machines, by Docket on Redis. Importing its modules needs the queue extra.

    server: sending --> Redis (queue) --> working: a worker's own local jobs

Docket hands a job's key to one worker, and to another if that one is lost. Everything else is
JSON under that key, so that none of a caller's data is pickled.
"""
