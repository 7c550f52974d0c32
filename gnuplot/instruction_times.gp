# How long one instruction's executions took. Columns: from (ns), to (ns), count, name.

graph = "instruction_times"
table = "instruction_times.txt"
here = ARG0[:strstrt(ARG0, graph.".gp") - 1]
load here."include/style.gp"
if (rows == 0) { exit }

stats table using (name = strcol(4), 0) nooutput
set title "Distribution of the times of ".name
set xlabel "Time of one execution (the clock's step makes gaps among the shortest)"
set ylabel "Executions"
colour = blue
load here."include/histogram.gp"
