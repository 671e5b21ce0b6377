#!/usr/bin/env bash
# manual.sh PIXSTAT FOLDER: writes the man page and the completions for bash, zsh and fish. All come from the table
# of commands and flags that the program prints, so they cannot differ from its options.
set -euo pipefail
pixstat=$1 folder=$2
mkdir -p "$folder"

table=$("$pixstat" --describe)
mapfile -t commands < <(cut -f1 <<<"$table" | uniq)

# Reads a line of rows_of. Bash would take two tabs for one, and so lose an empty column.
read_option() {
  IFS=$'\037' read -r name letter value choices help
}

# With the lines of the command's own help and the headings of its groups, which have no name.
rows_of() {
  awk -F'\t' -v OFS='\037' -v command="$1" '$1 == command { print $2, $3, $4, $5, $6 }' <<<"$table"
}

options_of() {
  rows_of "$1" | grep -v $'^\037'
}

roff() {
  sed -E "s/\\\\/\\\\e/g; s/-/\\\\-/g; s/'/\\\\(aq/g; s/\x1f\./\x1f\\\\\&./"
}

man_page() {
  local command name letter value choices help
  echo ".TH PIXSTAT 1 \"\" \"$("$pixstat" --version)\""
  printf '.SH NAME\npixstat \\- exact per-channel statistics of image datasets\n'
  for command in "${commands[@]}"; do
    echo ".SH \"PIXSTAT ${command^^}\""
    while read_option; do
      if [[ -n $name ]]; then
        printf '.fi\n.TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n' "${letter:+\\-$letter, }\\-\\-$name" "$value" "$help"
      elif [[ $help =~ ^[A-Z].*:$ ]]; then
        printf '.SS %s\n.nf\n' "${help%:}"
      else
        printf '%s\n' "${help:-$'.fi\n.PP'}"
      fi
    done < <(rows_of "$command" | roff)
  done
  printf '.SH "SEE ALSO"\nThe full manual is in share/doc/pixstat.\n'
}

bash_completion() {
  local command name letter value choices help
  cat <<END
_pixstat() {
  local word=\${COMP_WORDS[COMP_CWORD]} command=scan words
  ((COMP_CWORD > 1)) && [[ " ${commands[*]} " == *" \${COMP_WORDS[1]} "* ]] && command=\${COMP_WORDS[1]}
  case "\$command \${COMP_WORDS[COMP_CWORD - 1]} \${word:0:1}" in
END
  for command in "${commands[@]}"; do
    local names=
    while read_option; do
      names+=" --$name"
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
  local command name letter value choices help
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
    while read_option; do
      help=${help//\'/\'\\\'\'}
      choices=${choices:+($choices)}
      value=${value:+: ${value//:/ }:${choices:-_files}}
      echo "  '*--${name}[${help//]/\\]}]$value' \\"
    done < <(options_of "$command")
    echo "  '*:file:_files' ;;"
  done
  echo "esac"
}

fish_completion() {
  local command name letter value choices help
  echo "complete -c pixstat -n __fish_use_subcommand -a '${commands[*]}'"
  for command in "${commands[@]}"; do
    local condition="__fish_seen_subcommand_from $command"
    [[ $command != scan ]] || condition="not __fish_seen_subcommand_from ${commands[*]:1}"
    while read_option; do
      echo "complete -c pixstat -n '$condition' -l $name${value:+ -r}${choices:+ -f -a \"$choices\"} -d '${help//\'/\\\'}'"
    done < <(options_of "$command")
  done
}

man_page | gzip -9n >"$folder/pixstat.1.gz"
bash_completion >"$folder/pixstat"
zsh_completion >"$folder/_pixstat"
fish_completion >"$folder/pixstat.fish"
