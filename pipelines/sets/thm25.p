include('sets.ax').
fof(goal, conjecture, ![A]: (in(empty,power(A)))).
