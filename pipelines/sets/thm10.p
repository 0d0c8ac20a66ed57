include('sets.ax').
fof(goal, conjecture, ![A]: (subset(A,minus(A,empty)))).
