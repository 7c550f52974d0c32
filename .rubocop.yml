AllCops:
  # The newest syntax that the RuboCop in Debian 12 parses.
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - build/**/*

Layout/LineLength:
  Max: 100

Style/StringLiterals:
  EnforcedStyle: double_quotes

# A test reads best as one straight run: a program, a command, several assertions.
Metrics/AbcSize:
  Max: 35

Metrics/MethodLength:
  Max: 20
  CountAsOne: [array, hash, heredoc]

Metrics/BlockLength:
  CountAsOne: [array, hash, heredoc]

Metrics/ClassLength:
  Max: 250

Metrics/ParameterLists:
  CountKeywordArgs: false

# Ruby 3.3.0 rejects an anonymous block parameter in some places where 3.1 takes it.
Naming/BlockForwarding:
  EnforcedStyle: explicit

# Names such as p99 and ruby_3_4 are spelled as the product spells them.
Naming/VariableNumber:
  Enabled: false

Style/Documentation:
  Exclude:
    - tests/integration/*_test.rb

Style/HashSyntax:
  EnforcedShorthandSyntax: either
