# What every graph shares. A script sets `graph` and `table`, then loads this.
#
# Run a script in the directory that holds its table. Settings go before it:
#     gnuplot -e "format='svg'; width=1400; height=700" PATH/gc_phases.gp

reset
if (!exists("format")) { format = "png" }
if (!exists("width")) { width = 1000 }
if (!exists("height")) { height = 540 }

# Without noenhanced, the _ in opt_plus would begin a subscript.
set encoding utf8
canvas = format eq "svg" ? 'svg dynamic font "sans-serif,13" background "white"' \
                         : 'pngcairo font "Sans,10"'
set terminal @canvas noenhanced size width, height
set output graph.".".format

ink = "#24292f"
blue = "#3b76b8"
sky = "#b5d3ee"
orange = "#e8833a"
red = "#c23b3b"
green = "#3f9b6e"
purple = "#8e6bb8"
yellow = "#e6c14a"
grey = "#9aa0a6"

set title font (format eq "svg" ? ",17" : ",13") textcolor rgb ink
set border 3 linecolor rgb "#6e7781"
set tics out nomirror scale 0.6 textcolor rgb ink
set grid ytics back linetype 1 linecolor rgb "#e4e7eb"
set key below horizontal Left reverse samplen 1.5 width 2 height 0.7
set style fill solid noborder

max(a, b) = a > b ? a : b
duration(ns) = ns >= 1e9 ? sprintf("%g s", ns / 1e9) : \
               ns >= 1e6 ? sprintf("%g ms", ns / 1e6) : \
               ns >= 1e3 ? sprintf("%g µs", ns / 1e3) : sprintf("%g ns", ns)

# Labels a logarithmic x axis that is in nanoseconds. Use as @duration_axis.
duration_axis = 'set logscale x; set xtics (); set for [e = 0:13] for [m = 1:3:2] \
                 xtics add (duration(m * 10.0**e) m * 10.0**e)'

# A script stops if this finds no rows, and leaves a picture that says so.
stats table using 0 nooutput
rows = exists("STATS_records") ? STATS_records : 0
if (rows == 0) {
    unset border; unset tics; unset key
    set label "Nothing was recorded for this graph" at graph 0.5, 0.5 center
    plot [0:1] [0:1] -1
}
