(define (problem p) (:domain lock) (:objects a b c d e f) (:init (key)) (:goal (won)))
