include('sets.ax').
fof(goal, conjecture, ![A,B]: (in(meet(A,B),power(A)))).
