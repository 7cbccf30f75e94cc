; 1 for an ASCII letter, else 0. The parameters are declared in order, and ret is the result.
(declare-const c (_ BitVec 32))
(declare-const ret (_ BitVec 32))
(define-fun between ((low (_ BitVec 32)) (high (_ BitVec 32))) Bool (and (bvsle low c) (bvsle c high)))
(assert (= ret (ite (or (between (_ bv65 32) (_ bv90 32)) (between (_ bv97 32) (_ bv122 32))) (_ bv1 32) (_ bv0 32))))
