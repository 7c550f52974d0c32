# frozen_string_literal: true

# Installs the gems that tests run, once, under build/gems. Each set names every gem that it needs
# and that Ruby doesn't come with.
module PinnedGems
  SETS = {
    puma: %w[puma:8.2.1 nio4r:2.7.5],
    pure: %w[
      activesupport:8.1.4.1 concurrent-ruby:1.3.8 connection_pool:3.0.3 diff-lcs:1.6.2
      factory_bot:6.6.0 i18n:1.15.2 mustermann:3.1.1 rack:3.2.9 rack-protection:4.2.1
      rack-session:2.1.2 rspec-core:3.13.7 rspec-expectations:3.13.6 rspec-support:3.13.8
      sinatra:4.2.1 tilt:2.9.0 tzinfo:2.0.6
    ],
    rails: %w[
      actionpack:8.1.4.1 actionview:8.1.4.1 activejob:8.1.4.1 activemodel:8.1.4.1
      activerecord:8.1.4.1 builder:3.3.0 crass:1.0.9 erubi:1.13.1 globalid:1.5.0 json:3.2.0
      logger:1.7.0 loofah:2.25.3 nokogiri:1.19.7 rack-test:2.3.0 rackup:2.3.1
      rails-dom-testing:2.3.0 rails-html-sanitizer:1.7.2 railties:8.1.4.1 redis-client:0.31.0
      sidekiq:8.1.7 spring:4.7.0 sqlite3:2.10.2 thor:1.5.0 useragent:0.16.11 zeitwerk:2.8.3
    ]
  }.freeze

  # Native extensions are compiled for the Ruby under test.
  def gem_home = File.join(IntegrationTest::BUILD, "gems", series)

  # The environment in which a program finds these sets.
  def gems(*sets)
    exclusively(gem_home) do
      missing = SETS.values_at(*sets).flatten.reject { installed?(_1) }
      install_gems(missing) if missing.any?
    end
    { "GEM_HOME" => gem_home }
  end

  private

  def installed?(gem) = Dir["#{gem_home}/specifications/#{gem.tr(':', '-')}{,-*}.gemspec"].any?

  def install_gems(names)
    run_command!(ruby_path, File.join(File.dirname(File.realpath(ruby_path)), "gem"), "install",
                 "--no-document", "--ignore-dependencies", "--install-dir", gem_home, *names,
                 timeout: 600)
  end
end
