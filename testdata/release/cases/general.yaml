# What belongs to no one command, and the commands that print about the program.

- run:
  - --version
  - -V
  stdout-has: "yamlkeep "

- run:
  - --help
  - -h
  - help
  - help fmt
  - fmt -h
  - fmt --help
  - sort --help
  - set --help
  - setters --help
  - setters list --help
  - setters create --help
  - render --help
  - eval --help
  - source --help
  - sink --help
  - fn --help
  - function --help
  - reconcile --help
  - inspect --help
  - config --help
  - init --help
  - completions --help
  - man --help
  stdout-has:
  - "Usage: yamlkeep"
  - --quiet
  - --color

- run:
  - fmt tidy.yaml
  - -q fmt tidy.yaml
  - fmt --quiet tidy.yaml
  - --color never fmt tidy.yaml

- run:
  - fmt --diff --color auto untidy.yaml
  - fmt --diff --color never untidy.yaml
  stdout: |
    --- a/untidy.yaml
    +++ b/untidy.yaml
    @@ -1,1 +1,1 @@
    -a:   1
    +a: 1

- run: fmt --diff --color always untidy.yaml
  stdout-has: "\u001b[32m+a: 1"

- run:
  - completions bash
  - completions elvish
  - completions fish
  - completions powershell
  - completions zsh
  stdout-has: reconcile

- run: man
  stdout-has:
  - ".TH "
  - reconcile

# The job could not be done.
- run:
  - no-such-command
  - fmt --no-such-flag
  - fmt --indent wide
  - fmt missing.yaml
  - fmt broken.yaml
  - sort broken.yaml
  - inspect broken.yaml
  - set missing a=1
  - setters list missing
  - render plain
  - eval shop
  - source missing
  - sink shop
  - function no-such-function
  - reconcile tidy.yaml
  - init configured
  exit: 2
