(define (problem morning)
  (:domain bakery)
  (:objects rye spelt - loaf)
  (:init
    (dough rye) (dough spelt) (fuel) (oven-free)
    (= (baking-time rye) 30) (= (baking-time spelt) 25))
  (:goal (and (baked rye) (baked spelt)))
  (:metric minimize (total-time)))
