# Serves Redmine on PORT, with the user ada, and with its attachments in the folder DATA.

require "./config/environment"
require "rack/handler/webrick"

Attachment.storage_path = File.join(ENV["DATA"], "files")
Redmine::DefaultData::Loader.load("en") if Redmine::DefaultData::Loader.no_data?
ada = User.new(firstname: "Ada", lastname: "Lovelace", mail: "ada@example.test", language: "en")
ada.login, ada.password, ada.admin = "ada", "Passw0rd-ada", true
ada.save!
Setting.rest_api_enabled = "1"
Rack::Handler::WEBrick.run(Rails.application, Host: "127.0.0.1", Port: ENV["PORT"].to_i)
