(define (domain hanoi)
  (:requirements :adl)
  (:types disk peg)
  (:predicates
    (on ?disk - disk ?peg - peg)
    (smaller ?disk ?than - disk))

  (:action move
    :parameters (?disk - disk ?from ?to - peg)
    :precondition (and (on ?disk ?from) (not (= ?from ?to))
      (forall (?other - disk)
        (imply (smaller ?other ?disk) (and (not (on ?other ?from)) (not (on ?other ?to))))))
    :effect (and (not (on ?disk ?from)) (on ?disk ?to))))
