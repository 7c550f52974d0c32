# frozen_string_literal: true

require "yaml"

# Dumps and loads a YAML configuration.
class PsychWorkload
  def initialize
    @services = Array.new(140) do |i|
      { "name" => "service-#{i}", "port" => 8000 + i, "weight" => i / 7.0, "public" => i.odd?,
        "paths" => ["/v1/#{i}", "/health"], "limits" => { "memory" => "#{i}Mi", "retries" => 3 } }
    end
  end

  def run = YAML.safe_load(YAML.dump(@services), aliases: true)
end
