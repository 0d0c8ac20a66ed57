"""The statuses of the SZS ontology that the prover answers with."""

from enum import StrEnum


class Status(StrEnum):
    THEOREM = "Theorem"
    CONTRADICTORY_AXIOMS = "ContradictoryAxioms"
    UNSATISFIABLE = "Unsatisfiable"
    COUNTER_SATISFIABLE = "CounterSatisfiable"
    SATISFIABLE = "Satisfiable"
    TIMEOUT = "Timeout"
    MEMORY_OUT = "MemoryOut"
    GAVE_UP = "GaveUp"
    INAPPROPRIATE = "Inappropriate"
    SYNTAX_ERROR = "SyntaxError"
    INPUT_ERROR = "InputError"
    ERROR = "Error"

    @property
    def proved(self) -> bool:
        return self in (Status.THEOREM, Status.CONTRADICTORY_AXIOMS, Status.UNSATISFIABLE)

    @property
    def decided(self) -> bool:
        return self.proved or self in (Status.COUNTER_SATISFIABLE, Status.SATISFIABLE)

    @property
    def exit_status(self) -> int:
        if self is Status.ERROR:
            return 3
        if self in (Status.INAPPROPRIATE, Status.SYNTAX_ERROR, Status.INPUT_ERROR):
            return 2
        return 0 if self.decided else 1
