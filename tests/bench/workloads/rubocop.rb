# frozen_string_literal: true

require "rubocop"

# Runs every default cop on one of these files.
class RubocopWorkload
  def initialize
    @config = RuboCop::ConfigLoader.default_configuration
    @team = RuboCop::Cop::Team.mobilize(RuboCop::Cop::Registry.global, @config)
    @path = File.join(__dir__, "kernels.rb")
  end

  def run
    source = RuboCop::ProcessedSource.from_file(@path, 3.3)
    source.config = @config
    source.registry = RuboCop::Cop::Registry.global
    @team.investigate(source)
  end
end
