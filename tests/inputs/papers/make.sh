#!/bin/sh
# Sets paper.tex again. Needs Debian's texlive-latex-extra, texlive-bibtex-extra and biber.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp "$here/paper.tex" "$here/refs.bib" "$work"
cd "$work"
export SOURCE_DATE_EPOCH=1700000000

typeset_as() { # name, class options, packages, the commands of the list, bibtex or biber
    source="\\pdftrailerid{}\\pdfsuppressptexinfo=-1\\def\\options{$2}\\def\\packages{$3}"
    source="$source\\def\\listing{$4}\\input{paper}"
    for pass in 1 2 3; do
        pdflatex -interaction=batchmode -halt-on-error -jobname="$1" "$source" >/dev/null
        if [ $pass = 1 ]; then "$5" "$1" >/dev/null; fi
    done
    cp "$1.pdf" "$1.bbl" "$here"
}

for style in plain apalike ieeetr; do
    typeset_as $style twocolumn,twoside "" "\\bibliographystyle{$style}\\bibliography{refs}" bibtex
done
typeset_as lineno twocolumn '\usepackage{natbib}\usepackage[switch]{lineno}\linenumbers' \
    '\floats\bibliographystyle{abbrvnat}\bibliography{refs}' bibtex
typeset_as biblatex onecolumn \
    '\usepackage[style=authoryear,maxbibnames=9]{biblatex}\addbibresource{refs.bib}' \
    '\printbibliography' biber
typeset_as apacite onecolumn '\usepackage{apacite}' \
    '\bibliographystyle{apacite}\bibliography{refs}' bibtex
rm "$here/apacite.pdf" "$here/biblatex.pdf"
