def problem(names, on):
    init, goal = (" ".join(f"(on {name})" for name in each) for each in (on, names))
    body = f"(:objects {' '.join(names)}) (:init {init}) (:goal (and {goal}))"
    return f"(define (problem p) (:domain switches) {body})"
