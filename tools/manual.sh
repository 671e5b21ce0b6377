#!/usr/bin/env bash
# manual.sh PIXSTAT FOLDER: writes the man page and the completions for bash, zsh and fish. All come from the program's
# own --help, so they cannot differ from its options.
set -euo pipefail
pixstat=$1 folder=$2
mkdir -p "$folder"

mapfile -t commands < <("$pixstat" --help | sed -nE '/^Usage:/,/^$/s/^  pixstat \[?([a-z]+)\]? .*/\1/p')

# A line for each of a command's options: its name, its value's name, and its help, between tabs.
options_of() {
  "$pixstat" "$1" --help | sed -nE '/^Options:/,$s/^  (-., )?--([a-z0-9-]+) ([^ ]*) +(.*)/\2\t:\3\t\4/p'
}

# choices_of OPTION HELP: the words that it takes, if they are few.
choices_of() {
  case $1 in
  to) "$pixstat" export --list | cut -d' ' -f1 | xargs ;;
  layout) echo auto files ;;
  color | interpolation) sed -E 's/ \(default\)| for .*//g; s/,? or |, / /g' <<<"$2" ;;
  esac
}

roff() {
  sed -E "s/\\\\/\\\\e/g; s/-/\\\\-/g; s/'/\\\\(aq/g; s/^\./\\\\\&./"
}

man_page() {
  local command name value help
  echo ".TH PIXSTAT 1 \"\" \"$("$pixstat" --version)\""
  printf '.SH NAME\npixstat \\- exact per-channel statistics of image datasets\n'
  for command in "${commands[@]}"; do
    echo ".SH \"PIXSTAT ${command^^}\""
    "$pixstat" "$command" --help | sed '/^Options:/,$d' | roff | sed -E 's/^([A-Za-z]+):$/.SS \1\n.nf/; s/^$/.fi\n.PP/'
    echo .SS Options
    while IFS=$'\t' read -r name value help; do
      printf '.TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n' "$(roff <<<"--$name")" "${value#:}" "$(roff <<<"$help")"
    done < <(options_of "$command")
  done
  printf '.SH "SEE ALSO"\nThe full manual is in share/doc/pixstat.\n'
}

bash_completion() {
  local command name value help names choices
  cat <<END
_pixstat() {
  local word=\${COMP_WORDS[COMP_CWORD]} command=scan words
  ((COMP_CWORD > 1)) && [[ " ${commands[*]} " == *" \${COMP_WORDS[1]} "* ]] && command=\${COMP_WORDS[1]}
  case "\$command \${COMP_WORDS[COMP_CWORD - 1]} \${word:0:1}" in
END
  for command in "${commands[@]}"; do
    names=
    while IFS=$'\t' read -r name value help; do
      names+=" --$name" choices=$(choices_of "$name" "$help")
      [[ -z $choices ]] || echo "  '$command --$name '*) words='$choices' ;;"
    done < <(options_of "$command")
    echo "  '$command '*' -') words='${names# }' ;;"
  done
  cat <<END
  *) ((COMP_CWORD == 1)) && words='${commands[*]}' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "\$words" -- "\$word")
}
complete -o plusdirs -o default -F _pixstat pixstat
END
}

zsh_completion() {
  local command name value help choices
  cat <<END
#compdef pixstat
local -a commands=(${commands[*]})
local command=scan
((CURRENT == 2)) && compadd -a commands
if ((CURRENT > 2 && \$commands[(Ie)\$words[2]])); then
  command=\$words[2]
  shift words
  ((CURRENT--))
fi
case \$command in
END
  for command in "${commands[@]}"; do
    echo "$command) _arguments \\"
    while IFS=$'\t' read -r name value help; do
      choices=$(choices_of "$name" "$help") help=${help//\'/\'\\\'\'}
      choices=${choices:+($choices)}
      [[ $value == : ]] && value= || value="${value//:/: }:${choices:-_files}"
      echo "  '*--${name}[${help//]/\\]}]$value' \\"
    done < <(options_of "$command")
    echo "  '*:file:_files' ;;"
  done
  echo "esac"
}

fish_completion() {
  local command name value help choices condition
  echo "complete -c pixstat -n __fish_use_subcommand -a '${commands[*]}'"
  for command in "${commands[@]}"; do
    condition="__fish_seen_subcommand_from $command"
    [[ $command != scan ]] || condition="not __fish_seen_subcommand_from ${commands[*]:1}"
    while IFS=$'\t' read -r name value help; do
      choices=$(choices_of "$name" "$help")
      [[ $value == : ]] && value= || value=" -r"
      echo "complete -c pixstat -n '$condition' -l $name$value${choices:+ -f -a \"$choices\"} -d '${help//\'/\\\'}'"
    done < <(options_of "$command")
  done
}

man_page | gzip -9n >"$folder/pixstat.1.gz"
bash_completion >"$folder/pixstat"
zsh_completion >"$folder/_pixstat"
fish_completion >"$folder/pixstat.fish"
